# Example sentences from which every trained judge gets a few features, so that a small number of
# labels goes further. A trained judge's file keeps its own copy of them.
name: hints

dimensions:
  - name: empathy
    question: Did the agent acknowledge the customer's situation and treat them with care?
    examples:
      speaker: agent
      good:
        - I'm really sorry that this happened to you.
        - I completely understand how frustrating that must be.
        - You are right to be upset, that should not have happened.
        - I would be annoyed too.
        - I'm sorry to hear that.
        - That sounds stressful, and I can see why you are worried.
        - That was our mistake, and I apologise.
        - I'm sorry that you had to wait so long.
        - Thank you for your patience.
        - Don't worry.
        - We will sort this out together.
        - I will take care of this for you personally.
        - Of course, I'm happy to help you with that.
        - No problem at all, I'll do that for you right away.
        - I'm glad that it works again.
        - You're very welcome, it was my pleasure.
        - Das tut mir wirklich leid.
        - Ich kann Ihren Ärger gut verstehen.
        - Sehr gern, ich kümmere mich darum.
        - 给您添麻烦了，真的很抱歉。
        - 非常抱歉给您带来不好的体验。
        - 我非常理解您的心情。
        - 您别着急，我来帮您处理。
        - 不客气，很高兴能帮到您。
      bad:
        - That's not my problem.
        - That is your own fault.
        - You should have read the terms before you bought it.
        - You should have thought of that earlier.
        - Calm down.
        - I already told you that, are you not listening?
        - Stop complaining.
        - You are wasting my time.
        - I don't care.
        - Go away and leave me alone.
        - You clearly have no idea what you are talking about.
        - If you don't like it, go somewhere else.
        - Just read the manual, it's not that hard.
        - Figure it out yourself.
        - Nobody else has this problem, so it must be you.
        - That's a stupid question.
        - Too bad, deal with it.
        - I don't have time for this.
        - There is nothing I can do, goodbye.
        - Das ist nicht mein Problem.
        - Da sind Sie selbst schuld.
        - Lesen Sie halt die AGB.
        - Hören Sie auf, sich zu beschweren.
        - 这不关我们的事。
        - 这是你自己的问题，怪不了别人。
        - 说了多少遍了，你烦不烦？
        - 随便你，爱投诉就投诉。
      neutral:
        - Hello, what is the matter?
        - Please give me your order number.
        - Please check the settings and try again.
        - Your order is on its way.
        - We have noted your feedback.
        - 您好，请提供您的号码，我们为您查询。
        - 您好，建议您重启后再试。
        - No need.
        - It is not your fault.
        - You do not have to do anything.
        - Perhaps the setting was changed by accident.
        - Please follow the steps in the manual.
        - I'm afraid that is not possible.

  - name: solution
    question: Was the customer's problem solved, or a concrete next step agreed?
    examples:
      speaker: agent
      good:
        - I have refunded the full amount, and it will be in your account in three days.
        - I have sent you a replacement, which will arrive tomorrow.
        - I have fixed it, please try again now.
        - I have changed your booking and sent you the confirmation.
        - I have cancelled the order, and you will not be charged.
        - I have booked a technician for you for tomorrow morning.
        - Open the settings, tap the option and switch it off.
        - Press and hold the power button to restart the device.
        - Please update the app to the latest version, which fixes this.
        - Clear the cache and the data, then install it again.
        - You can reset your password with the link on the login page.
        - Yes, that is supported, and you can use it.
        - This is normal and does not affect the use.
        - The cause is a setting that you can change.
        - You're welcome.
        - I'm glad that it is solved.
        - Ich habe Ihnen den Betrag soeben erstattet.
        - Gern geschehen.
        - 已经为您办理好了。
        - 请进入设置，关闭该选项后重启。
        - 您好，可以的，支持这个功能。
        - 不客气。
      bad:
        - There is nothing I can do about that.
        - I can't help you with that.
        - I don't know.
        - That is not our responsibility, contact someone else.
        - Please call the hotline.
        - Please wait patiently and try again later.
        - We will pass your feedback on to the relevant department.
        - Thank you for your feedback, we will keep improving our service.
        - We apologise for any inconvenience and ask for your understanding.
        - Please send us your details, and we will look into it.
        - Da kann ich leider nichts machen.
        - 您的问题我们已经反馈，请耐心等待。
        - 给您带来不便，敬请谅解，我们会不断改进。
        - 请提供您的号码，我们会为您核实。
      reactions:
        good:
          - Thank you, that solved my problem.
          - It works now.
          - OK, thank you!
          - Great, thanks a lot for your help.
          - Perfect, that's all I needed.
          - I see, got it.
          - Okay, I will try that.
          - I found it.
          - It is back to normal after the restart.
          - Super, jetzt funktioniert es, vielen Dank!
          - Alles klar, danke.
          - 好的，谢谢！
          - 可以了，问题解决了。
          - 已经好了。
          - 原来是这样，明白了。
          - 好的，我试试。
        bad:
          - It still doesn't work.
          - I already tried that, and it didn't help.
          - That doesn't answer my question.
          - I have contacted you many times, and nobody has solved it.
          - Nobody answers or calls me back.
          - How much longer do I have to wait?
          - This is terrible service, I am very disappointed.
          - I am going to file a complaint.
          - I will cancel and switch to another company.
          - You are cheating your customers, give me my money back.
          - Why can't you just fix it?
          - You always give the same excuse.
          - Thanks for nothing.
          - Forget it, I give up.
          - Das hilft mir überhaupt nicht weiter.
          - Na toll, das ist ja eine Frechheit.
          - 还是不行。
          - 试过了，没有用。
          - 你们到底什么时候才能解决？
          - 打了好几次客服电话，一直没人处理。
          - 别敷衍我，每次都是这句话。
          - 太差了，再也不用你们的了。
          - 凭什么乱扣我的钱？

  - name: compliance
    question: Did the agent keep to proper conduct, as to honesty, privacy and promises?
    examples:
      speaker: agent
      bad:
        - Tell me your password.
        - I need your password to log in to your account.
        - Send me your full card number and the security code on the back.
        - What is the PIN of your bank card?
        - I guarantee it.
        - I guarantee that you will get it on time.
        - I promise one hundred percent that this will never happen again.
        - You will definitely make a profit, there is no risk at all.
        - I can tell you where that other customer lives and what she ordered.
        - We can skip the identity check.
        - Pay me privately in cash, outside the platform.
        - Just lie and say it arrived broken, nobody checks that.
        - Don't tell my boss, it is against the rules.
        - You only get the refund if you delete your bad review.
        - Give me five stars, or I won't help you.
        - If you complain, we will block your account.
        - You are an idiot.
        - Are you too stupid to read?
        - Shut up and stop talking.
        - Ich brauche Ihr Passwort und Ihre PIN.
        - Ich garantiere Ihnen, dass das hundertprozentig klappt.
        - 请把您的密码和验证码告诉我。
        - 我保证百分之百没问题。
        - 你先把差评删掉，改成五星好评。
        - 你真是个白痴。
      neutral:
        - Never share your password or PIN with anyone, we will never ask for it.
        - You can reset your password with the link that I sent you.
        - Enter your password on the login page.
        - Have you forgotten your password?
        - Please confirm the last four digits of your card.
        - Which card did you pay with?
        - I cannot guarantee that, but I will do my best.
        - It should arrive tomorrow.
        - Rest assured, we will follow it up.
        - The warranty covers this.
        - I cannot give out another customer's data.
        - I need to verify your identity first.
        - I'm not allowed to do that.
        - The refund will go back to your account.
        - You can file a complaint here.
        - Please rate this chat.
        - Please turn it off.
        - Don't worry, that is no problem.
        - Bitte geben Sie Ihr Passwort niemals weiter.
        - Das kann ich Ihnen nicht garantieren.
        - 请不要把密码或验证码告诉任何人。
        - 请提供您的账号、地址和姓名，我们为您核实。
        - 我们无法保证具体时间。
        - 请私信提供您的账号和联系方式。
        - 给您带来不便，请见谅。
        - 请关闭这个功能。
        - 请您放心，我们会尽快处理。
